# ask-user with PostgreSQL. The values come from a file .env in this folder: see docs/deployment.md.

services:
  ask-user:
    build:
      context: ../..
      dockerfile: Containerfile
    environment:
      ASK_USER_PUBLIC_URL: ${ASK_USER_PUBLIC_URL:?set it in .env}
      ASK_USER_PERSON_TOKEN: ${ASK_USER_PERSON_TOKEN:?set it in .env}
      ASK_USER_AGENT_TOKEN: ${ASK_USER_AGENT_TOKEN:?set it in .env}
      ASK_USER_STORE: postgres://ask_user@database/ask_user
      PGPASSWORD: ${DATABASE_PASSWORD:?set it in .env}
    ports:
      # It speaks plain HTTP, so only this machine and its TLS proxy may reach it.
      - "127.0.0.1:8080:8080"
    volumes:
      - ask-user-home:/var/lib/ask-user
    read_only: true
    tmpfs:
      - /tmp
    cap_drop:
      - ALL
    security_opt:
      - no-new-privileges:true
    depends_on:
      database:
        condition: service_healthy
    restart: unless-stopped

  database:
    image: docker.io/library/postgres:17.10-bookworm
    user: postgres
    environment:
      POSTGRES_PASSWORD: ${DATABASE_ADMIN_PASSWORD:?set it in .env}
      DATABASE_PASSWORD: ${DATABASE_PASSWORD:?set it in .env}
    volumes:
      - ask-user-database:/var/lib/postgresql/data
      - ./create-database.sql:/docker-entrypoint-initdb.d/create-database.sql:ro,z
    cap_drop:
      - ALL
    security_opt:
      - no-new-privileges:true
    healthcheck:
      # Over TCP, since the server that runs the file above listens only on a Unix socket.
      test: ["CMD", "pg_isready", "--host", "127.0.0.1"]
      interval: 5s
      start_period: 60s
    restart: unless-stopped

volumes:
  ask-user-home:
  ask-user-database:
