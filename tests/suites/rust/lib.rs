//! Tests that take known numbers of page faults.
#![cfg(test)]

use std::os::unix::process::CommandExt;
use std::process::Command;
use std::thread;

extern "C" {
    fn getpagesize() -> i32;
    fn madvise(address: *mut u8, size: usize, advice: i32) -> i32;
}

/// One page is dropped and written again, so that huge pages do not matter.
#[inline(never)]
fn touch(count: usize) {
    const MADV_DONTNEED: i32 = 4;
    unsafe {
        let size = getpagesize() as usize;
        let page = std::alloc::alloc(std::alloc::Layout::from_size_align(size, size).unwrap());
        for _ in 0..count {
            madvise(page, size, MADV_DONTNEED);
            *page = 1;
        }
    }
}

fn pages() -> Command {
    let mut command = Command::new(std::env::var("PAGES").unwrap());
    command.arg("10000");
    command
}

mod names_are_alike {
    mod for_long {
        #[test]
        fn small() {
            crate::touch(10000);
        }

        #[test]
        fn large() {
            crate::touch(20000);
        }
    }
}

#[test]
fn with_threads() {
    let named = thread::Builder::new().name("not a test".into());
    let outer = named.spawn(|| {
        thread::spawn(|| touch(20000)).join().unwrap();
        touch(10000);
    });
    outer.unwrap().join().unwrap();
}

#[test]
fn child() {
    thread::spawn(|| assert!(pages().status().unwrap().success())).join().unwrap();
}

#[test]
fn forked_child() {
    assert!(unsafe { pages().pre_exec(|| Ok(())) }.status().unwrap().success());
}

mod handing_over {
    use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
    use std::{thread, time::Duration};

    static STEP: AtomicUsize = AtomicUsize::new(0);

    fn await_step(step: usize) {
        while STEP.load(SeqCst) < step {
            thread::sleep(Duration::from_millis(20));
        }
    }

    #[test]
    #[ignore]
    fn starts_worker() {
        thread::spawn(|| {
            STEP.store(1, SeqCst);
            await_step(2);
            crate::touch(20000);
            STEP.store(3, SeqCst);
            await_step(4);
        });
    }

    #[test]
    #[ignore]
    fn gives_work() {
        await_step(1);
        STEP.store(2, SeqCst);
        await_step(3);
    }
}
