// with: debug

typedef const unsigned flag;
enum mode { OFF, ON = 7 };
enum { UNUSED_CONSTANT };
struct unused { int nothing; };
struct cast_only { long member; };
// ir: !DIEnumerator(name: "ON", value: 7
// ir: name: "cast_only"
// ir-not: UNUSED_CONSTANT
// ir-not: name: "unused"

struct bits { flag low : 3; int : 2; int high : 9; struct opaque *rest; };
// ir: DW_TAG_member, name: "high", .. size: 9, offset: 5, flags: DIFlagBitField
// ir: DW_TAG_structure_type, name: "opaque", .. flags: DIFlagFwdDecl
// ir: DW_TAG_typedef, name: "flag", .. line: 3,

_Thread_local struct bits state;
// ir: !DIGlobalVariable(name: "state", .. line: 18,

__attribute__((nodebug)) static int hidden(int x) { return x + 1; }
// ir-not: name: "hidden"

static int sum(int count, void *memory) {
  // ir: !DILocalVariable(name: "memory", arg: 2,
  static int calls;
  // ir: !DIGlobalVariable(name: "calls", .. isLocal: true
  int values[count];
  // ir: !DISubrange(count: !
  values[0] = ++calls;
  goto end;
end:
  // ir: !DILabel(..name: "end"
#line 500 "other.y"
  return values[0] + ((struct cast_only *)memory)->member + state.low;
  // ir: !DILexicalBlockFile(
  // ir: !DILocation(line: 500, column: 3,
}

int main(void) {
  long zero = 0;
  return sum(hidden(1), &zero) + ON - 8;
}
