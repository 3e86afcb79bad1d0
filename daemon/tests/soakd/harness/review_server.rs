//! A running `soakd review`.

use std::{
    io::{BufRead, BufReader},
    process::Stdio,
};

use url::Url;

use super::{process::ChildGuard, project::Project};

/// Serves until it is dropped.
pub struct ReviewServer {
    /// Its path contains the access token.
    pub url: Url,
    _child: ChildGuard,
}

impl ReviewServer {
    /// Runs `command_line`, and reads the URL from the first line of its stdout.
    pub fn start(project: &Project, command_line: &str) -> Self {
        let mut command = project.create_command();
        command.args(shlex::split(command_line).unwrap()).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut child = ChildGuard(command.spawn().unwrap());
        let mut stdout_lines = BufReader::new(child.0.stdout.take().unwrap()).lines();
        let first_line = stdout_lines.next().expect("`soakd review` printed no URL").unwrap();
        Self { url: first_line.parse().unwrap(), _child: child }
    }
}
