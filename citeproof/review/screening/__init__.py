"""Screen the records, measure the reviewers' agreement and count the PRISMA flow."""
