/* Makes keys, signs and verifies: arithmetic on 256-bit numbers. */
#include "secp256k1.h"
#include "secp256k1_preallocated.h"
#include "support.h"

/* The crate gives the library's names a prefix. */
#define EC(name) rustsecp256k1_v0_14_##name

void EC(default_illegal_callback_fn)(const char *message, void *data) { fail(message); }
void EC(default_error_callback_fn)(const char *message, void *data) { fail(message); }

int main(void) {
    void *memory = allocate(EC(context_preallocated_size)(SECP256K1_CONTEXT_NONE));
    EC(context) *context = EC(context_preallocated_create)(memory, SECP256K1_CONTEXT_NONE);
    uint64_t hash = 0;
    for (int round = 0; round < 6000; round++) {
        unsigned char secret[32], message[32];
        for (int i = 0; i < 32; i++) secret[i] = random32() % 255, message[i] = random32() % 256;
        EC(pubkey) key;
        EC(ecdsa_signature) signature;
        CHECK(EC(ec_pubkey_create)(context, &key, secret));
        CHECK(EC(ecdsa_sign)(context, &signature, message, secret, NULL, NULL));
        CHECK(EC(ecdsa_verify)(context, &signature, message, &key));
        hash = checksum(hash, &signature, sizeof signature);
    }
    printf("%016llx\n", (unsigned long long)hash);
}
