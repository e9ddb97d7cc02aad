//! Ends the processes of a game: one that is too slow or is dropped, and all of them when
//! Tickscope ends, however that happens.

use std::{
    io::{Read, Write},
    process::Child,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    thread::{self, Thread},
    time::{Duration, Instant},
};

pub use self::system::{ForkSocket, Guardian};

pub type Streams = (Box<dyn Write + Send>, Box<dyn Read + Send>);

/// How often a watchdog looks at its deadline, while there is one.
const WATCH_INTERVAL: Duration = Duration::from_millis(250);

pub struct Process {
    watched: Arc<Mutex<Watched>>,
    watchdog: Thread,
}

struct Watched {
    handle: Handle,
    deadline: Option<Instant>,
    was_too_slow: bool,
    is_dropped: bool,
}

enum Handle {
    Child(Child),
    /// Another worker is its parent.
    #[cfg_attr(windows, expect(dead_code))]
    Fork(system::ForkHandle),
}

impl Handle {
    fn kill(&mut self) {
        match self {
            Self::Child(child) => _ = child.kill(),
            Self::Fork(fork) => fork.kill(),
        }
    }
}

impl Process {
    pub fn of_child(child: Child) -> Self {
        Self::new(Handle::Child(child))
    }

    fn new(handle: Handle) -> Self {
        let watched = Watched { handle, deadline: None, was_too_slow: false, is_dropped: false };
        let watched = Arc::new(Mutex::new(watched));
        let for_watchdog = watched.clone();
        Self { watched, watchdog: thread::spawn(move || watch(&for_watchdog)).thread().clone() }
    }

    /// Kills it after `time`, which ends any read of its output.
    pub fn expect_answer_within(&self, time: Duration) {
        lock(&self.watched).deadline = Some(Instant::now() + time);
        self.watchdog.unpark();
    }

    /// Returns whether it was killed for being too slow.
    pub fn stop_waiting(&self) -> bool {
        let mut watched = lock(&self.watched);
        watched.deadline = None;
        watched.was_too_slow
    }

    /// For a process whose output has ended. It is empty, or starts with a space.
    pub fn how_it_ended(&self) -> String {
        let Handle::Child(child) = &mut lock(&self.watched).handle else { return String::new() };
        // Its output closes a moment before it has a status.
        let status = (0..50).find_map(|_| {
            thread::sleep(Duration::from_millis(2));
            child.try_wait().ok()?
        });
        status.map(|status| format!(" ({status})")).unwrap_or_default()
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let mut watched = lock(&self.watched);
        watched.handle.kill();
        watched.is_dropped = true;
        self.watchdog.unpark();
    }
}

fn watch(shared: &Mutex<Watched>) {
    loop {
        thread::park();
        // Sleeping lets a busy worker's requests pass without waking this thread for each.
        loop {
            thread::sleep(WATCH_INTERVAL);
            let mut watched = lock(shared);
            match (watched.deadline, watched.is_dropped) {
                (_, true) => {
                    if let Handle::Child(child) = &mut watched.handle {
                        _ = child.wait();
                    }
                    return;
                }
                (Some(deadline), _) if deadline < Instant::now() => {
                    watched.handle.kill();
                    (watched.was_too_slow, watched.deadline) = (true, None);
                }
                (Some(_), _) => {}
                (None, _) => break,
            }
        }
    }
}

fn lock(watched: &Mutex<Watched>) -> MutexGuard<'_, Watched> {
    watched.lock().unwrap_or_else(PoisonError::into_inner)
}

#[cfg(unix)]
mod system {
    use std::{
        io,
        os::unix::{
            net::{UnixListener, UnixStream},
            process::CommandExt,
        },
        path::{Path, PathBuf},
        process::{Child, Command, Stdio},
    };

    use rustix::process::{Pid, Signal, getpgid, kill_process};

    use super::{Handle, Process, Streams, WATCH_INTERVAL};

    /// A shell that leads the workers' process group. Its input ends when Tickscope does, and it
    /// then deletes their folders and kills the group.
    pub struct Guardian(Child);

    impl Guardian {
        pub fn of(folders: &[&Path]) -> io::Result<Self> {
            let mut shell = Command::new("/bin/sh");
            shell.args(["-c", r#"trap '' HUP; read -r line; rm -rf -- "$@"; kill -s KILL 0"#]);
            shell
                .arg("guardian")
                .args(folders)
                .stdin(Stdio::piped())
                .stdout(Stdio::null())
                .stderr(Stdio::null());
            shell.process_group(0).spawn().map(Self)
        }

        pub fn spawn(&self, worker: &mut Command) -> io::Result<Child> {
            worker.process_group(self.0.id() as i32).spawn()
        }
    }

    impl Drop for Guardian {
        fn drop(&mut self) {
            // This closes its input first.
            _ = self.0.wait();
        }
    }

    pub struct ForkSocket {
        pub path: PathBuf,
        listener: UnixListener,
    }

    impl ForkSocket {
        pub fn in_folder(folder: &Path) -> Option<Self> {
            let path = folder.join("socket");
            let listener = UnixListener::bind(&path).ok()?;
            listener.set_nonblocking(true).ok().map(|()| Self { path, listener })
        }

        /// The copy has connected and spoken by the time that the original answers.
        pub fn accept(&self) -> Option<UnixStream> {
            let (stream, _) = self.listener.accept().ok()?;
            stream.set_nonblocking(false).ok()?;
            stream.set_read_timeout(Some(WATCH_INTERVAL * 4)).ok().map(|()| stream)
        }

        /// `None` unless the process is one of the guardian's.
        pub fn adopt(
            stream: UnixStream,
            pid: i32,
            guardian: &Guardian,
        ) -> Option<(Process, Streams)> {
            let (pid, group) = (Pid::from_raw(pid.max(0))?, Pid::from_child(&guardian.0));
            let fork = Some(ForkHandle { pid, group }).filter(ForkHandle::is_ours)?;
            stream.set_read_timeout(None).ok()?;
            let streams: Streams = (Box::new(stream.try_clone().ok()?), Box::new(stream));
            Some((Process::new(Handle::Fork(fork)), streams))
        }
    }

    pub struct ForkHandle {
        pid: Pid,
        group: Pid,
    }

    impl ForkHandle {
        /// The number of a process that has ended may now be another's.
        fn is_ours(&self) -> bool {
            self.pid != self.group && getpgid(Some(self.pid)) == Ok(self.group)
        }

        pub fn kill(&self) {
            if self.is_ours() {
                _ = kill_process(self.pid, Signal::KILL);
            }
        }
    }
}

#[cfg(windows)]
mod system {
    use std::{
        convert::Infallible,
        io::{self, Empty},
        os::windows::io::AsRawHandle,
        path::{Path, PathBuf},
        process::{Child, Command},
    };

    use win32job::{ExtendedLimitInfo, Job};

    use super::{Process, Streams};

    /// A job, whose processes Windows ends when its last handle closes.
    pub struct Guardian(Job);

    impl Guardian {
        pub fn of(_folders: &[&Path]) -> io::Result<Self> {
            let job =
                Job::create_with_limit_info(ExtendedLimitInfo::new().limit_kill_on_job_close());
            job.map(Self).map_err(io::Error::other)
        }

        pub fn spawn(&self, worker: &mut Command) -> io::Result<Child> {
            let mut child = worker.spawn()?;
            let assigned = self.0.assign_process(child.as_raw_handle() as isize);
            assigned.inspect_err(|_| _ = child.kill()).map_err(io::Error::other)?;
            Ok(child)
        }
    }

    /// Windows has no forks.
    pub struct ForkSocket {
        pub path: PathBuf,
    }

    impl ForkSocket {
        pub fn in_folder(_folder: &Path) -> Option<Self> {
            None
        }

        pub fn accept(&self) -> Option<Empty> {
            None
        }

        pub fn adopt(_: Empty, _pid: i32, _: &Guardian) -> Option<(Process, Streams)> {
            None
        }
    }

    pub struct ForkHandle(Infallible);

    impl ForkHandle {
        pub fn kill(&self) {
            match self.0 {}
        }
    }
}
