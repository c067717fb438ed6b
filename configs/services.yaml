# A project whose tests need PostgreSQL, installed as Debian does it.
version: 1

services:
  db:
    start: |
      PATH=$(echo /usr/lib/postgresql/*/bin):$PATH
      initdb --no-sync --auth=trust --username=postgres db
      postgres -D db -k /tmp -F
    ready: psql "$DATABASE_URL" -c 'select 1'
env:
  DATABASE_URL: postgresql://postgres@localhost/postgres

# Added to the image, where containers are used.
packages: [postgresql]
