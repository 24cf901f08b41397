// Constraints on statements and jumps, and recovery from syntax errors.
void release(int *);

void misplaced(int n) {
    break;          // error: 'break' statement not in loop or switch statement
    case 1:;        // error: 'case' statement not in switch statement
    goto nowhere;   // error: use of undeclared label 'nowhere'
again:
again:              // error: redefinition of label 'again'
    switch (n) {
    case 1 ... 3:
    case 2:         // error: duplicate case value '2'
    default:
    default:        // error: multiple default labels in one switch
        continue;   // error: 'continue' statement not in loop statement
    }
    return n;       // error: void function 'misplaced' should not return a value
}

int jumps(int n) {
    goto measured;  // error: cannot jump from this goto statement to its label
    {
        int array[n];
    measured:;
    }
    switch (n) {
        __attribute__((cleanup(release))) int held;
    case 0:;        // error: cannot jump from switch statement to this case label
    }
    __attribute__((musttail)) return n; // error: 'musttail' needs the return of a call
}

int recovers(int n) {
    n = (1 + ;      // error: expected expression
    n = 2           // error: expected ';' after expression
    int list[] = {1, +, 3}; // error: expected expression
    n = @;          // error: stray '@' in program
    return absent;  // error: use of undeclared identifier 'absent'
}
