"""What only programs written for an earlier release use. The rest of the package never imports from here."""
