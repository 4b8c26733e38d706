//! What `try`, `check` and `calibrate` found.

mod calibration;
mod checkup;
mod trial;

pub(crate) use calibration::Calibrated;
pub(crate) use checkup::Checked;
pub(crate) use successor_reports::failure::{details, headline, unseen_file_step};
pub(crate) use trial::Tried;
