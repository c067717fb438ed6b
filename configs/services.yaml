# A project whose tests need PostgreSQL. The paths are those of Debian's package.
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

# If the tests run in containers, these packages are added to the image.
packages: [postgresql]
