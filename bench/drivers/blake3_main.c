/* Hashes long and short messages with the portable implementation. */
#include "blake3.h"
#include "support.h"

int main(void) {
    enum { SIZE = 1 << 20 };
    const unsigned char *corpus = make_corpus(SIZE);
    uint8_t digest[BLAKE3_OUT_LEN] = {0};
    for (int round = 0; round < 600000; round++) {
        blake3_hasher hasher;
        blake3_hasher_init_keyed(&hasher, digest);
        blake3_hasher_update(&hasher, corpus, round % 2000 ? round % 200 : SIZE);
        blake3_hasher_finalize(&hasher, digest, sizeof digest);
    }
    printf("%016llx\n", (unsigned long long)checksum(0, digest, sizeof digest));
}
