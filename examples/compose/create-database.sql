-- PostgreSQL's image runs this once, on an empty volume. ask-user gets a role that owns one database and nothing else.
\getenv password DATABASE_PASSWORD
CREATE ROLE ask_user LOGIN PASSWORD :'password';
CREATE DATABASE ask_user OWNER ask_user ENCODING 'UTF8';
