//! An amdgpu card made of ordinary files.

use std::fs;
use std::path::PathBuf;
use std::time::Duration;

use nvperf::monitor::Monitor;

pub const ADDRESS: &str = "0000:0b:00.0";

pub struct Card {
    pub root: tempfile::TempDir,
}

impl Card {
    pub fn new() -> Self {
        let card = Self { root: tempfile::tempdir().unwrap() };
        fs::create_dir_all(card.path("name").parent().unwrap()).unwrap();
        for (file, text) in [
            ("name", "amdgpu"),
            ("temp1_input", "54000"),
            ("temp1_label", "edge"),
            ("temp2_input", "71500"),
            ("temp2_label", "junction"),
            ("freq1_input", "2105000000"),
            ("freq2_input", "1000000000"),
            ("power1_average", "186000000"),
            ("fan1_input", "1450"),
            ("pwm1", "102"),
            ("../../pp_dpm_socclk", "0: 480Mhz\n1: 960Mhz *\n2: 1200Mhz"),
        ] {
            card.set(file, format!("{text}\n"));
        }
        card.throttle(0);
        card
    }

    /// `file` counts from the hwmon folder.
    pub fn path(&self, file: &str) -> PathBuf {
        self.root.path().join(format!("bus/pci/devices/{ADDRESS}/hwmon/hwmon4/{file}"))
    }

    /// In one step, as sysfs does.
    pub fn set(&self, file: &str, content: impl AsRef<[u8]>) {
        fs::write(self.path("next"), content).unwrap();
        fs::rename(self.path("next"), self.path(file)).unwrap();
    }

    /// Writes a `gpu_metrics` table of revision 1.3.
    pub fn throttle(&self, status: u64) {
        self.set(
            "../../gpu_metrics",
            [&[120, 0, 1, 3], &[0xff; 108][..], &status.to_le_bytes()].concat(),
        );
    }

    pub fn monitor(&self, period: Duration) -> Monitor {
        let builder = Monitor::builder().sysfs(self.root.path()).period(period);
        builder.open(ADDRESS.parse().unwrap()).unwrap()
    }
}
