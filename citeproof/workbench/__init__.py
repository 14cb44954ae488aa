"""The workbench: one page on which people screen and sign off, served on this machine or written as a packet."""
