"""Rules for checking a draft: its citations, its prose and its PRISMA reporting."""
