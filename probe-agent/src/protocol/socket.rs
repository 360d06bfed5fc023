//! The connection between the debugger's prompt and a process, which meet at a private path.
//!
//! On Unix that is a socket. On Windows it is a file with a loopback port and a secret.

pub use system::{Listener, Socket, connect};

#[cfg(unix)]
mod system {
    pub use std::os::unix::net::UnixStream as Socket;
    use std::{io, os::unix::net::UnixListener, path::Path};

    pub struct Listener(UnixListener);

    impl Listener {
        pub fn bind(path: &Path) -> io::Result<Self> {
            UnixListener::bind(path).map(Self)
        }

        pub fn accept(&self) -> io::Result<Socket> {
            Ok(self.0.accept()?.0)
        }
    }

    pub fn connect(path: &Path) -> io::Result<Socket> {
        Socket::connect(path)
    }
}

#[cfg(not(unix))]
use loopback as system;

#[cfg(any(test, not(unix)))]
mod loopback {
    use std::hash::{BuildHasher, RandomState};
    use std::io::{self, ErrorKind, Read, Write};
    pub use std::net::TcpStream as Socket;
    use std::net::{Ipv4Addr, TcpListener};
    use std::{fs, path::Path, time::Duration};

    /// Winsock finds its libraries by this variable, which a child process may have been denied.
    const SYSTEM_FOLDER: &str = "SystemRoot";
    /// How long a caller may take to give the secret.
    const PATIENCE: Duration = Duration::from_secs(10);

    pub struct Listener {
        listener: TcpListener,
        secret: [u8; 16],
    }

    impl Listener {
        pub fn bind(path: &Path) -> io::Result<Self> {
            let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
            // Its keys come from the system's source of secure random numbers.
            let keys = RandomState::new();
            let secret = std::array::from_fn(|index| keys.hash_one(index) as u8);
            let port = listener.local_addr()?.port().to_le_bytes();
            let system = std::env::var(SYSTEM_FOLDER).unwrap_or_default();
            fs::write(path, [&port[..], &secret, system.as_bytes()].concat())?;
            Ok(Self { listener, secret })
        }

        /// Any user of the machine can reach the port, so a caller must have read the file.
        pub fn accept(&self) -> io::Result<Socket> {
            let (mut socket, mut given) = (self.listener.accept()?.0, [0; 16]);
            socket.set_read_timeout(Some(PATIENCE))?;
            socket.read_exact(&mut given)?;
            if given != self.secret {
                return Err(ErrorKind::PermissionDenied.into());
            }
            socket.set_read_timeout(None).and(socket.set_nodelay(true)).map(|()| socket)
        }
    }

    pub fn connect(path: &Path) -> io::Result<Socket> {
        let bytes = fs::read(path)?;
        let (port, rest) = bytes.split_first_chunk().ok_or(ErrorKind::InvalidData)?;
        let (secret, system) = rest.split_at_checked(16).ok_or(ErrorKind::InvalidData)?;
        let is_lent = cfg!(windows) && std::env::var_os(SYSTEM_FOLDER).is_none();
        if is_lent {
            // SAFETY: on Windows, any thread may change the environment.
            unsafe { std::env::set_var(SYSTEM_FOLDER, &*String::from_utf8_lossy(system)) };
        }
        let socket = Socket::connect((Ipv4Addr::LOCALHOST, u16::from_le_bytes(*port)));
        if is_lent {
            // SAFETY: as above.
            unsafe { std::env::remove_var(SYSTEM_FOLDER) };
        }
        let mut socket = socket?;
        #[cfg(windows)]
        keep_winsock();
        socket.set_nodelay(true).and(socket.write_all(secret)).map(|()| socket)
    }

    /// An older std shuts it down when `main` returns, while another thread may still be stopped.
    #[cfg(windows)]
    fn keep_winsock() {
        #[link(name = "ws2_32")]
        unsafe extern "system" {
            safe fn WSAStartup(version: u16, about: &mut [u64; 64]) -> i32;
        }
        WSAStartup(0x202, &mut [0; 64]);
    }

    #[test]
    fn only_a_caller_with_the_secret_is_let_in() {
        let path = std::env::temp_dir().join(format!("probe-loopback-{}", std::process::id()));
        let listener = Listener::bind(&path).unwrap();
        connect(&path).unwrap().write_all(b"hello").unwrap();
        assert_eq!(io::read_to_string(listener.accept().unwrap()).unwrap(), "hello");

        let mut guess = fs::read(&path).unwrap();
        guess[17] ^= 1;
        fs::write(&path, guess).unwrap();
        let _caller = connect(&path).unwrap();
        fs::remove_file(path).unwrap();
        assert_eq!(listener.accept().unwrap_err().kind(), ErrorKind::PermissionDenied);
    }
}
