//! Headless Chromium, driven over its DevTools pipe so that clicks and keys are real ones.

use std::io::{BufRead, BufReader, Write};
use std::path::PathBuf;
use std::process::{ChildStdin, ChildStdout, Command, Stdio};
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};

use serde_json::{Value, json};

pub const WINDOWS: [[u32; 2]; 2] = [[1280, 800], [1024, 700]];

/// Chromium wants the pipe as descriptors 3 and 4, and ends when the tests' end closes that.
const START: &str = r#"
    browser=$(command -v chromium || command -v chromium-browser || command -v google-chrome)
    [ "$(id -u)" = 0 ] && set -- --no-sandbox "$@"
    timeout 900 "$browser" "$@" --user-data-dir="$0/profile" 3<&0 4>&1 >/dev/null
    rm -r "$0""#;

pub struct Browser {
    commands: ChildStdin,
    answers: BufReader<ChildStdout>,
    folder: PathBuf,
    session: Option<Value>,
    sent: u64,
}

impl Browser {
    /// The tests take turns with one, as it is slow to start.
    pub fn lock() -> MutexGuard<'static, Self> {
        static BROWSER: LazyLock<Mutex<Browser>> = LazyLock::new(|| Browser::start().into());
        BROWSER.lock().unwrap_or_else(PoisonError::into_inner)
    }

    #[expect(clippy::zombie_processes, reason = "it lasts as long as the tests")]
    fn start() -> Self {
        let folder = tempfile::tempdir().unwrap().keep();
        let mut child = Command::new("sh")
            .args([
                "-c",
                START,
                folder.to_str().unwrap(),
                "--headless",
                "--disable-gpu",
                "--no-first-run",
            ])
            .args(["--disable-background-networking", "--disable-component-update"])
            .args(["--disable-sync", "--disable-smooth-scrolling", "--remote-debugging-pipe"])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        let answers = BufReader::new(child.stdout.take().unwrap());
        Self { commands: child.stdin.take().unwrap(), answers, folder, session: None, sent: 0 }
    }

    /// Opens a page in a new tab, and gives what its script passes to `finish` of driver.js.
    pub fn run(&mut self, html: &str, [width, height]: [u32; 2]) -> Value {
        let page = self.folder.join("page.html");
        std::fs::write(&page, html).unwrap();
        self.session = None;
        let tab = self.call("Target.createTarget", json!({"url": "about:blank"}));
        let attach = json!({"targetId": tab["targetId"], "flatten": true});
        self.session = Some(self.call("Target.attachToTarget", attach)["sessionId"].take());
        self.call("Runtime.enable", json!({}));
        self.call("Runtime.addBinding", json!({"name": "ask"}));
        self.call("Emulation.setFocusEmulationEnabled", json!({"enabled": true}));
        let size =
            json!({"width": width, "height": height, "deviceScaleFactor": 1, "mobile": false});
        self.call("Emulation.setDeviceMetricsOverride", size);
        self.send("Page.navigate", json!({"url": format!("file://{}", page.display())}));
        loop {
            let message = self.receive();
            let Some(asked) = message["params"]["payload"].as_str() else { continue };
            let mut asked: Value = serde_json::from_str(asked).unwrap();
            let Some(method) = asked["method"].as_str() else {
                self.session = None;
                self.call("Target.closeTarget", json!({"targetId": tab["targetId"]}));
                return asked["result"].take();
            };
            self.call(method, asked["params"].clone());
            self.send("Runtime.evaluate", json!({"expression": "answered()"}));
        }
    }

    fn send(&mut self, method: &str, params: Value) {
        self.sent += 1;
        let mut message = json!({"id": self.sent, "method": method, "params": params});
        if let Some(session) = &self.session {
            message["sessionId"] = session.clone();
        }
        write!(self.commands, "{message}\0").expect(NEEDED);
    }

    fn receive(&mut self) -> Value {
        let mut message = Vec::new();
        self.answers.read_until(0, &mut message).unwrap();
        message.pop().expect(NEEDED);
        let message: Value = serde_json::from_slice(&message).unwrap();
        assert_eq!(message["error"], Value::Null);
        message
    }

    fn call(&mut self, method: &str, params: Value) -> Value {
        self.send(method, params);
        loop {
            let mut message = self.receive();
            if message["id"] == self.sent {
                return message["result"].take();
            }
        }
    }
}

const NEEDED: &str = "Chromium has ended, or is missing; scripts/test installs it";
