/* Every multicast function, on every type. The host runs the steps in turn, with all devices idle between
 * two. */
#include "t/conformance/language/expect.h"
#include "t/conformance/language/multicast.h"

enum { STORED, SUM, MINIMUM, MAXIMUM, AND, OR, XOR, OWN, SLOTS };

/* Of two signs and with high bits, so that the wrong width or signedness shows. */
template <class Value> __device__ static Value share(int device) {
    return static_cast<Value>((device % 2 ? -3LL - device : 6LL + device) * (1LL << (8 * sizeof(Value) - 8)));
}

template <class Value, class Operation> __device__ static Value fold(int devices, Operation operation) {
    Value result = share<Value>(0);
    for (int device = 1; device < devices; device++)
        result = operation(result, share<Value>(device));
    return result;
}

template <class Value, bool IsInteger = true>
__device__ static void take_step(outcomes *seen, const member &self, int step, int place) {
    Value *replica = reinterpret_cast<Value *>(static_cast<double *>(self.replica) + place * SLOTS);
    Value *team = reinterpret_cast<Value *>(static_cast<double *>(self.team) + place * SLOTS);
    const Value own = share<Value>(self.rank);

    if (step == STEP_PREPARE) {
        replica[STORED] = replica[SUM] = replica[OR] = replica[XOR] = 0;
        replica[MINIMUM] = replica[MAXIMUM] = replica[AND] = share<Value>(0);
        replica[OWN] = own;
    } else if (step == STEP_WRITE) {
        if (self.rank == 1) anygpu_multicast_store(team + STORED, own);
        anygpu_multicast_reduce_sum(team + SUM, own);
        if constexpr (IsInteger) {
            anygpu_multicast_reduce_min(team + MINIMUM, own);
            anygpu_multicast_reduce_max(team + MAXIMUM, own);
            anygpu_multicast_reduce_and(team + AND, own);
            anygpu_multicast_reduce_or(team + OR, own);
            anygpu_multicast_reduce_xor(team + XOR, own);
        }
    } else {
#define FOLD(expression) fold<Value>(self.count, [](Value a, Value b) { return expression; })
        EXPECT(replica[STORED] == share<Value>(1));
        EXPECT(replica[SUM] == FOLD(a + b) && anygpu_multicast_load_sum(team + OWN) == replica[SUM]);
        if constexpr (IsInteger) {
            EXPECT(replica[MINIMUM] == FOLD(min(a, b)) &&
                   anygpu_multicast_load_min(team + OWN) == replica[MINIMUM]);
            EXPECT(replica[MAXIMUM] == FOLD(max(a, b)) &&
                   anygpu_multicast_load_max(team + OWN) == replica[MAXIMUM]);
            EXPECT(replica[AND] == FOLD((a & b)) && anygpu_multicast_load_and(team + OWN) == replica[AND]);
            EXPECT(replica[OR] == FOLD(a | b) && anygpu_multicast_load_or(team + OWN) == replica[OR]);
            EXPECT(replica[XOR] == FOLD(a ^ b) && anygpu_multicast_load_xor(team + OWN) == replica[XOR]);
        }
    }
}

__global__ void multicast_step(outcomes *seen, member self, int step) {
    anygpu_multicast_fence();
    take_step<int>(seen, self, step, 0);
    take_step<unsigned>(seen, self, step, 1);
    take_step<long>(seen, self, step, 2);
    take_step<unsigned long>(seen, self, step, 3);
    take_step<long long>(seen, self, step, 4);
    take_step<unsigned long long>(seen, self, step, 5);
    take_step<float, false>(seen, self, step, 6);
    take_step<double, false>(seen, self, step, 7);
    anygpu_multicast_fence();
}
ANYGPU_EXPORT(multicast_step);
