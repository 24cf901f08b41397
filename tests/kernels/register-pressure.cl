// More values are live across a loop than a lane has registers.
// run: crowd(uint[9600] 0..4000000000, int 3) global 32 local 32
#define TEN(F, n) F(n##0) F(n##1) F(n##2) F(n##3) F(n##4) F(n##5) F(n##6) F(n##7) F(n##8) F(n##9)
#define HUNDRED(F, n) TEN(F, n##0) TEN(F, n##1) TEN(F, n##2) TEN(F, n##3) TEN(F, n##4) \
                      TEN(F, n##5) TEN(F, n##6) TEN(F, n##7) TEN(F, n##8) TEN(F, n##9)
#define ALL(F) HUNDRED(F, 1) HUNDRED(F, 2) HUNDRED(F, 3)
#define LOAD(n) uint v##n = mine[(n - 100) * 32];
#define MIX(n) v##n = carry = (v##n ^ carry) * 5 + (carry >> 7);
#define STORE(n) mine[(n - 100) * 32] = v##n;

kernel void crowd(global uint *data, int rounds) {
  global uint *mine = data + get_global_id(0);
  uint carry = 1;
  ALL(LOAD)
  for (int round = 0; round < rounds + (carry & 1) && round < 6; round++) {
    ALL(MIX)
  }
  ALL(STORE)
}
