mod errors;
mod limits;
mod properties;
mod shapes;
mod support;
