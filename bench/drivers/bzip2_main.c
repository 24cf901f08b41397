/* Round trips at the smallest and the largest block size. */
#include "bzlib.h"
#include "support.h"

int main(void) {
    enum { SIZE = 3 << 20 };
    char *corpus = (char *)make_corpus(SIZE), *packed = allocate(2 * SIZE), *unpacked = allocate(SIZE);
    for (int level = 1; level <= 9; level += 8) {
        unsigned packed_size = 2 * SIZE, unpacked_size = SIZE;
        CHECK(BZ2_bzBuffToBuffCompress(packed, &packed_size, corpus, SIZE, level, 0, 0) == BZ_OK);
        CHECK(BZ2_bzBuffToBuffDecompress(unpacked, &unpacked_size, packed, packed_size, 0, 0) == BZ_OK);
        CHECK(unpacked_size == SIZE && memcmp(corpus, unpacked, SIZE) == 0);
        printf("%d %u %016llx\n", level, packed_size, (unsigned long long)checksum(0, packed, packed_size));
    }
}
