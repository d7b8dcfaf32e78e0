//! The types generated from the WIT, and their conversions to the core's.

#[path = "../../crates/component/src/convert.rs"]
pub mod convert;

wasmtime::component::bindgen!({ path: "../wit", world: "gatepost" });

pub use self::exports::gatepost::gate::gate as wit;
pub use self::gatepost::gate::host;
