// It has no guard, so it must be read exactly once.
enum { SIDE = 10 };
