//! What the built file needs from a host.

use crate::COMPONENT;
use wasmtime::component::types::ComponentItem;

#[test]
fn the_component_imports_three_functions_and_nothing_else() {
    let engine = COMPONENT.engine();
    let mut imports = Vec::new();
    for (name, import) in COMPONENT.component_type().imports(engine) {
        let ComponentItem::ComponentInstance(interface) = import.ty else {
            panic!("{name} is not an interface");
        };
        assert_eq!(name, "gatepost:gate/host@1.0.0");
        for (name, member) in interface.exports(engine) {
            if !matches!(member.ty, ComponentItem::Type(_)) {
                imports.push(name.to_owned());
            }
        }
    }
    imports.sort();
    assert_eq!(imports, ["approvals-poll", "approvals-submit", "clock"]);
}
