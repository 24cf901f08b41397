/* Encodes and decodes a synthetic signal as speech and as music. */
#include "opus.h"
#include "support.h"

enum { RATE = 48000, FRAME = 960, FRAMES = 900 };

/* Two drifting sawtooth tones and some noise. */
static void synthesize(opus_int16 *samples, int frame) {
    static uint32_t phases[2];
    for (int i = 0; i < 2 * FRAME; i++) {
        phases[i % 2] += 9000000 + (i % 2) * 5000000 + frame % 50 * 300000;
        samples[i] = (opus_int16)((int)(phases[i % 2] >> 19) - 4096 + (int)(random32() % 600));
    }
}

static void round_trip(int application, int bits_per_second) {
    int error;
    OpusEncoder *encoder = opus_encoder_create(RATE, 2, application, &error);
    OpusDecoder *decoder = opus_decoder_create(RATE, 2, &error);
    CHECK(encoder && decoder && opus_encoder_ctl(encoder, OPUS_SET_BITRATE(bits_per_second)) == OPUS_OK);
    uint64_t hash = 0;
    for (int frame = 0; frame < FRAMES; frame++) {
        opus_int16 samples[2 * FRAME];
        unsigned char packet[1500];
        synthesize(samples, frame);
        int size = opus_encode(encoder, samples, FRAME, packet, sizeof packet);
        CHECK(size > 0 && opus_decode(decoder, packet, size, samples, FRAME, 0) == FRAME);
        hash = checksum(hash, samples, sizeof samples);
    }
    printf("%d %016llx\n", bits_per_second, (unsigned long long)hash);
    opus_encoder_destroy(encoder);
    opus_decoder_destroy(decoder);
}

int main(void) {
    round_trip(OPUS_APPLICATION_VOIP, 16000);
    round_trip(OPUS_APPLICATION_AUDIO, 128000);
}
