/* Allocates, resizes and frees blocks of mixed sizes in a changing working set. */
#include "mimalloc.h"
#include "support.h"

int main(void) {
    enum { SLOTS = 4096 };
    static unsigned char *blocks[SLOTS];
    uint64_t total = 0;
    for (int step = 0; step < 25000000; step++) {
        uint32_t r = random32();
        unsigned char **slot = &blocks[r % SLOTS];
        size_t size = 1 + (r >> 16) % (step % 64 ? 200 : 6000);
        if (*slot) total = total * 3 + **slot;
        if (step % 16 == 0) {
            *slot = mi_realloc(*slot, size);
        } else {
            mi_free(*slot);
            *slot = step % 16 == 1 ? mi_zalloc_aligned(size, 32) : mi_malloc(size);
        }
        CHECK(*slot);
        **slot = (unsigned char)r;
    }
    printf("%016llx\n", (unsigned long long)total);
}
