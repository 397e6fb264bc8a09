//! The option that says which chip is meant.

use nvperf::Sdk;
use nvperf_scene::{DeviceChoice, InstanceOptions};

use crate::exit::Stop;
use crate::output;
use crate::rig::Rig;

#[derive(clap::Args)]
pub struct Chip {
    /// A chip such as AD102, or a card such as 'RTX 4090' [default: this machine's NVIDIA GPU]
    #[arg(long, value_name = "C")]
    chip: Option<String>,
}

impl Chip {
    /// The library's name for it. A note gives that, unless the user did.
    pub fn find(&self, sdk: &Sdk) -> Result<String, Stop> {
        let chip = match &self.chip {
            Some(name) => sdk.find_chip(name)?.to_owned(),
            None => installed(sdk, InstanceOptions::default())?,
        };
        if !self.chip.as_ref().is_some_and(|name| name.eq_ignore_ascii_case(&chip)) {
            output::tell("note", format!("the chip is {chip}"));
        }
        Ok(chip)
    }
}

fn installed(sdk: &Sdk, options: InstanceOptions) -> Result<String, Stop> {
    let rig = Rig::open(Some(sdk), options.device(DeviceChoice::Nvidia));
    rig.and_then(|rig| Ok(rig.chip(sdk)?)).map_err(|cause| {
        Stop::bad_input(format!(
            "give --chip, as in `--chip AD102`, since this machine's could not be found: {cause}"
        ))
    })
}

#[test]
fn the_default_is_the_chip_in_the_machine() {
    let fake = nvperf_fake::Fake::default();
    let (sdk, options) = crate::rig::faked(&fake);
    assert_eq!(installed(&sdk, options).ok().as_deref(), Some("GH100"));
}
