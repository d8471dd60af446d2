//! A number that changes when the bytes do, and is the same in every build, so that it can be stored.

/// SipHash-1-3 with a key of zero. `DefaultHasher` is that too, but does not promise to stay so.
pub fn of(bytes: &[u8]) -> u64 {
    let mut state =
        [0x736f6d6570736575, 0x646f72616e646f6d, 0x6c7967656e657261, 0x7465646279746573];
    let (words, rest) = bytes.as_chunks::<8>();
    let mut last = [0; 8];
    last[..rest.len()].copy_from_slice(rest);
    last[7] = bytes.len() as u8;
    for word in words.iter().chain([&last]) {
        let word = u64::from_le_bytes(*word);
        state[3] ^= word;
        state = mix(state);
        state[0] ^= word;
    }
    state[2] ^= 0xff;
    let [a, b, c, d] = mix(mix(mix(state)));
    a ^ b ^ c ^ d
}

fn mix([mut a, mut b, mut c, mut d]: [u64; 4]) -> [u64; 4] {
    a = a.wrapping_add(b);
    b = b.rotate_left(13) ^ a;
    c = c.wrapping_add(d);
    d = d.rotate_left(16) ^ c;
    a = a.rotate_left(32).wrapping_add(d);
    d = d.rotate_left(21) ^ a;
    c = c.wrapping_add(b);
    b = b.rotate_left(17) ^ c;
    [a, b, c.rotate_left(32), d]
}
