//! Measures the binary over HTTP on loopback, and prints each figure beside its floor.
//! `scripts/benchmark` runs it.

mod client;
mod crowd;
mod cycles;
mod floor;
mod history;
mod hooks;
mod nodes;
mod report;
mod server;

use anyhow::{Result, bail};

use self::nodes::Cluster;
use self::server::Program;

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<()> {
    let args: Vec<String> = std::env::args().skip(1).collect();
    match args.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["floor"] => floor::serve(),
        [binary, "cycles"] => cycles::run(&Program::ask_user(binary)?).await,
        [binary, "history"] => history::run(&Program::ask_user(binary)?, 100_000).await,
        [binary, "million"] => history::run(&Program::ask_user(binary)?, 1_000_000).await,
        [binary, "crowd"] => crowd::run(&Program::ask_user(binary)?).await,
        [binary, "idle"] => crowd::run_idle(&Program::ask_user(binary)?).await,
        [binary, "hooks"] => hooks::run(binary).await,
        [binary, "nodes", database] => nodes::run(Cluster::new(binary, database)?, None).await,
        [binary, "nodes", database, release, its_database] => {
            let release = Cluster::new(release, its_database)?;
            nodes::run(Cluster::new(binary, database)?, Some(release)).await
        }
        _ => bail!(
            "usage: ask-user-bench BINARY (cycles | history | million | crowd | idle | hooks | \
             nodes DATABASE_URL [RELEASE_BINARY DATABASE_URL])"
        ),
    }
}
