//! Starts a thread and a child, then ends as its argument says.
use std::process::{exit, Command};

#[allow(unconditional_recursion)]
fn recurse(depth: u64) -> u64 {
    recurse(depth + 1) + 1
}

fn main() {
    let child = std::thread::spawn(|| Command::new("echo").arg("child").status());
    child.join().unwrap().unwrap();
    match std::env::args().nth(1).as_deref() {
        Some("overflow") => drop(recurse(0)),
        Some("crash") => unsafe { (16 as *mut u8).write_volatile(1) },
        _ => exit(3),
    }
}
