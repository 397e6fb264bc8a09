//! Tracy's client, with this test in the place of its viewer. A process can start only one.
#![cfg(target_os = "linux")]
#![allow(clippy::undocumented_unsafe_blocks)]

mod common;

use std::io::{Read, Write};
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::time::Duration;

use common::{Rig, Work, until};
use nvperf::Request;

/// That of the Tracy in Cargo.lock.
const PROTOCOL: u32 = 82;
/// Names in which nothing repeats, so that they pass through the stream's compression unchanged.
const NAMES: [&str; 2] = ["Qz7wXk2J", "Vb9mYp4H"];

/// The addresses that listen on a port, as the kernel writes them.
fn listeners(port: u16) -> Vec<String> {
    let table = ["tcp", "tcp6"].map(|it| std::fs::read_to_string(format!("/proc/net/{it}")));
    let table = String::from_iter(table.into_iter().flatten());
    let address = |line: &str| {
        let cells = Vec::from_iter(line.split_whitespace());
        let address = cells[1].strip_suffix(&format!(":{port:04X}"))?;
        (cells[3] == "0A").then(|| address.to_owned())
    };
    table.lines().filter_map(address).collect()
}

#[test]
fn it_listens_on_loopback_once_asked_and_sends_each_frames_zones() {
    let port = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).unwrap().local_addr().unwrap().port();
    unsafe { std::env::set_var("TRACY_PORT", port.to_string()) };
    let mut rig = Rig::lavapipe(Default::default());
    let (gpu, work) = (rig.gpu.clone(), Work::new(&rig.gpu, 7));
    let long = "é".repeat(32_000);
    let frame = |rig: &mut Rig| {
        rig.frame(|ranges, frame| {
            let record = |commands| {
                let recorder = unsafe { ranges.on(frame, commands) };
                let _outer = recorder.scope(NAMES[0]);
                work.in_range(recorder, commands, &long);
                work.in_range(recorder, commands, NAMES[1]);
            };
            gpu.submit_and_wait(record).unwrap();
        })
    };
    rig.profiler.start_live(Request::timing());
    until(|| (frame(&mut rig), rig.profiler.poll_live()).1);
    assert!(listeners(port).is_empty());

    rig.profiler.start_live(Request::timing().tracy());
    until(|| (frame(&mut rig), listeners(port).pop()).1);
    assert_eq!(listeners(port), ["0100007F"]);

    let mut viewer = TcpStream::connect((Ipv4Addr::LOCALHOST, port)).unwrap();
    viewer.write_all(&[&b"TracyPrf"[..], &PROTOCOL.to_le_bytes()].concat()).unwrap();
    let mut welcome = [0];
    viewer.read_exact(&mut welcome).unwrap();
    assert_eq!(welcome, [1], "the client speaks another version of the protocol");
    viewer.set_read_timeout(Some(Duration::from_millis(5))).unwrap();
    let mut stream = Vec::new();
    until(|| {
        frame(&mut rig);
        _ = (&viewer).take(1 << 16).read_to_end(&mut stream);
        let text = String::from_utf8_lossy(&stream);
        NAMES.iter().chain(&["main queue"]).all(|name| text.contains(name)).then_some(())
    });
}
