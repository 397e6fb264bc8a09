uint stir(uint x) {
    return x * 747796405u + (x >> 13); // stir
}
