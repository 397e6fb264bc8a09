fn hash(seed: u32) -> u32 {
    let x = seed * 2654435761u;
    return ((x ^ (x >> 15u)) * 2246822519u) >> 4u;
}
