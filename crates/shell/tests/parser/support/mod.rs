pub mod bash;
pub mod generate;
pub mod outline;
