/* What the driver is given in place of a user's callback, so that `release` runs once, at the right time.
 *
 * A host call holds a callback until it can no longer run. On a stream, and where it was put into an
 * executable, that is known by counting runs. In a graph, which native code can clone and instantiate, it is
 * known from a user object of the driver's. After a fault the driver says nothing, and close lets go. */
#ifndef ANYGPU_CUDA_HOST_CALL_H
#define ANYGPU_CUDA_HOST_CALL_H

#include "backends/cuda/internal.h"

struct host_call;

/* Gives the parameters of a node that runs the callback any number of times. */
anygpu_status anygpu__cuda_host_call_create(struct cuda_runtime *runtime, struct callback *callback,
                                            CUDA_HOST_NODE_PARAMS *out);

/* Says how many runs that makes in all, past and future. It ends after the last of them, so perhaps now. */
void anygpu__cuda_host_call_limit(struct host_call *call, uint64_t runs);

/* Has place(parameters, data) make a node of the graph run the callback, which the graph then holds. */
typedef CUresult place_fn(const CUDA_HOST_NODE_PARAMS *parameters, void *data);
anygpu_status anygpu__cuda_put_in_graph(struct cuda_runtime *runtime, CUgraph graph,
                                        struct callback *callback, const char *entry, place_fn *place,
                                        void *data);

/* Ends the graph's hold on what a node of it ran. Both do nothing for another library's node. */
void anygpu__cuda_take_from_graph(CUgraph graph, const CUDA_HOST_NODE_PARAMS *parameters);
struct callback *anygpu__cuda_callback_of(const CUDA_HOST_NODE_PARAMS *parameters);

anygpu_status anygpu__cuda_queue_host_call(struct cuda_stream *stream, struct callback *callback);

/* For close, once the runtime's work has ended: releases all that no native graph can still run. */
void anygpu__cuda_end_host_calls(struct cuda_runtime *runtime, bool faulted);

#endif
