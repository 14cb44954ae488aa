"""Forest plots, risk-of-bias plots and the PRISMA flow diagram."""
