@group(0) @binding(1) var<storage, read_write> table: array<u32>;

// Each load waits for the one before. The table is all zero, which the compiler cannot know.
fn chase(item: u32) -> u32 {
    var link = 0u;
    for (var i = 0u; i < 128u; i++) {
        link = table[(hash(item / 8u + i * 7919u) * 8u + item % 8u + link) % arrayLength(&table)];
    }
    return link;
}
