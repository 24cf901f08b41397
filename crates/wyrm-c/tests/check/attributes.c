// An attribute or a pragma that has no effect says so, and one that should have had some is an error.
void release(int *);
typedef struct { char c; int n; } loose __attribute__((packed)); // warning: 'packed' attribute ignored
void takes(int n __attribute__((cleanup(release))));             // warning: 'cleanup' attribute ignored
struct placed { int n __attribute__((section("own"))); };        // warning: 'section' attribute ignored
int early __attribute__((constructor));                          // warning: 'constructor' attribute ignored
int shared __attribute__((selectany)) = 1;                       // error: 'selectany' attribute is not supported
[[riscv::vector_cc]] void keeps_vectors(void);                   // error: 'vector_cc' attribute is not supported
_Static_assert(!__has_attribute(selectany) && !__has_attribute(aarch64_vector_pcs), "");

#pragma ms_struct off
#pragma ms_struct on                    // error: 'on' is not supported
#pragma options align=packed            // error: 'options' is not supported
#pragma scalar_storage_order big-endian // error: 'big' is not supported
#pragma data_seg("unknown without -fms-extensions")
