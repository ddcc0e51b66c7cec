//! A TCP proxy that can be pointed at different servers, as a load balancer or a DNS name can.

use std::sync::Arc;
use std::sync::atomic::{AtomicU16, Ordering};
use std::time::Duration;

use tokio::io::copy_bidirectional;
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::watch;

#[derive(Clone, Copy, PartialEq)]
enum Fault {
    Cut,
    Freeze,
}

pub struct Switch {
    pub address: String,
    target_port: Arc<AtomicU16>,
    connect_delay: watch::Sender<Duration>,
    faults: watch::Sender<Fault>,
}

impl Switch {
    /// Starts forwarding to `port` on loopback.
    pub async fn start(port: u16) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let switch = Self {
            address: listener.local_addr().unwrap().to_string(),
            target_port: Arc::new(AtomicU16::new(port)),
            connect_delay: watch::Sender::new(Duration::ZERO),
            faults: watch::Sender::new(Fault::Cut),
        };
        let target_port = switch.target_port.clone();
        let connect_delay = switch.connect_delay.subscribe();
        let faults = switch.faults.clone();
        tokio::spawn(async move {
            while let Ok((client, _)) = listener.accept().await {
                let later_faults = faults.subscribe();
                let port = target_port.load(Ordering::SeqCst);
                let delay = *connect_delay.borrow();
                tokio::spawn(async move {
                    tokio::time::sleep(delay).await;
                    forward(client, port, later_faults).await;
                });
            }
        });
        switch
    }

    /// Open connections stay with their server.
    pub fn point_at(&self, port: u16) {
        self.target_port.store(port, Ordering::SeqCst);
    }

    /// Each later connection takes this long to be made.
    pub fn delay_connections(&self, delay: Duration) {
        self.connect_delay.send_replace(delay);
    }

    /// Closes the open connections.
    pub fn cut(&self) {
        self.faults.send_replace(Fault::Cut);
    }

    /// The open connections stay open and carry nothing more, as when a machine loses power.
    pub fn freeze(&self) {
        self.faults.send_replace(Fault::Freeze);
    }
}

async fn forward(mut client: TcpStream, port: u16, mut faults: watch::Receiver<Fault>) {
    let Ok(mut server) = TcpStream::connect(("127.0.0.1", port)).await else {
        return;
    };
    client.set_nodelay(true).unwrap();
    server.set_nodelay(true).unwrap();
    tokio::select! {
        biased;
        _ = faults.changed() => {}
        _ = copy_bidirectional(&mut client, &mut server) => return,
    }
    let fault = *faults.borrow();
    if fault == Fault::Freeze {
        std::future::pending::<()>().await;
    }
}
