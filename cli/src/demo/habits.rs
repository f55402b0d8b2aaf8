//! How the generated visitors treat each element of the shop, and how the shop responds.

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Response {
    Works,
    /// It works, and is pressed several times in a row.
    Steps,
    /// A field, or words that get selected.
    Text,
    /// It looks as if it should do something.
    Nothing,
    Throws,
}

/// The button that variant B improves. Nothing else differs between the variants.
pub const TESTED_BUTTON: &str = "[Hero: shop]";

/// The start of a key, the share of those who see the element who click it, and the response. The first match holds.
pub const HABITS: [(&str, f64, Response); 28] = [
    (TESTED_BUTTON, 0.17, Response::Works),
    ("[Hero: club]", 0.07, Response::Works),
    ("[Hero picture]", 0.025, Response::Nothing),
    ("[Free delivery badge]", 0.05, Response::Nothing),
    ("[Logo]", 0.03, Response::Works),
    ("[Menu: plants]", 0.08, Response::Works),
    ("[Menu: ", 0.05, Response::Works),
    ("[Picture: Monstera]", 0.2, Response::Works),
    ("[Picture: Snake plant]", 0.12, Response::Works),
    ("[Picture: ", 0.07, Response::Works),
    ("[Add: Monstera]", 0.08, Response::Works),
    ("[Add: ", 0.035, Response::Works),
    ("[Question: delivery]", 0.2, Response::Works),
    ("[Question: ", 0.09, Response::Works),
    ("[Get the discount]", 0.45, Response::Works),
    ("[Footer: ", 0.01, Response::Works),
    ("[Plant picture]", 0.11, Response::Nothing),
    ("[Size: ", 0.13, Response::Works),
    ("[Quantity: more]", 0.09, Response::Steps),
    ("[Quantity: fewer]", 0.02, Response::Works),
    ("[Add to basket]", 0.27, Response::Works),
    ("[Plan: Shelf]", 0.19, Response::Works),
    ("[Plan: ", 0.06, Response::Works),
    ("[Discount code]", 0.24, Response::Text),
    ("[Apply code]", 0.2, Response::Nothing),
    ("[Add gift wrap]", 0.08, Response::Throws),
    ("[Check out]", 0.46, Response::Works),
    ("", 0.006, Response::Text),
];

pub fn habit(key: &str, variant: &str) -> (f64, Response) {
    let &(_, share, response) = HABITS.iter().find(|(start, ..)| key.starts_with(start)).expect("the last fits all");
    (if key == TESTED_BUTTON && variant == "B" { share * 1.5 } else { share }, response)
}
