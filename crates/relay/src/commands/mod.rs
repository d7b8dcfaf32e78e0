//! The `gatepost relay` and `gatepost approvals` commands.

mod approvals;
mod describe;
mod relay;
mod serve;

pub use approvals::ApprovalsCommand;
pub use relay::RelayCommand;
