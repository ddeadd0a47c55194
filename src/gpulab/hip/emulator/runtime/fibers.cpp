// One stack a lane, the switch between them, and the hooks that follow a lane through the program.
#include <sys/mman.h>

#include "runtime.h"

extern "C" {
gpulab::Index gpulab_thread_idx, gpulab_block_idx, gpulab_block_dim, gpulab_grid_dim;
int gpulab_warp_size;
void gpulab_switch(void** save, void* resume);
}

asm(R"(
  .pushsection .text
  .p2align 4
  .hidden gpulab_switch
  .globl gpulab_switch
gpulab_switch:
  push %rbp; push %rbx; push %r12; push %r13; push %r14; push %r15
  mov %rsp, (%rdi)
  mov %rsi, %rsp
  pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx; pop %rbp
  ret
  .popsection
)");

namespace gpulab {

Lane* current;
Lane* lanes[MAX_THREADS];
uint64_t stop_keys[MAX_THREADS];
uintptr_t stacks_begin, stacks_bytes;

namespace {

constexpr size_t STACK_SLOT = 512 << 10, PAGE = 4096, SAVED_REGISTERS = 6;
void* scheduler_stack_pointer;
Lane** turn_wave;
Mask turn_waiting;

// A lane hands over to the next of its group directly, and the last one to the scheduler.
inline void hand_over(void** save) {
  if (!turn_waiting) return gpulab_switch(save, scheduler_stack_pointer);
  current = turn_wave[__builtin_ctzll(turn_waiting)];
  turn_waiting &= turn_waiting - 1;
  gpulab_thread_idx = current->index;
  gpulab_switch(save, current->stack_pointer);
}

// Runs this lane's thread of one block after another.
[[noreturn]] void lane_main() {
  size_t bytes = running->arguments.size();
  void* arguments = __builtin_alloca_with_align(bytes, 512);
  for (;;) {
    memcpy(arguments, running->arguments.data(), bytes);
    running->enter(arguments);
    stop_lane(Stop::Done, 0);
  }
}

// The stack grows down from the Lane to a guard page. Staggering keeps lanes out of each other's cache sets.
Lane* create_lane(unsigned thread) {
  uintptr_t slot = stacks_begin + thread * STACK_SLOT;
  mprotect((void*)slot, PAGE, PROT_NONE);
  size_t stagger = thread % 128 * 9 * 64;
  return (Lane*)((slot + STACK_SLOT - sizeof(Lane) - stagger) & ~uintptr_t(63));
}

COLD void too_deep() {
  Lane& lane = *current;
  lane.frame = lane.frames + 8;
  finding_here("stack-overflow", lane.frames[9].call_site);
  abandon_launch(hipErrorLaunchFailure, true);
}

}  // namespace

void prepare_lanes(unsigned threads) {
  if (!stacks_begin) {
    stacks_begin = uintptr_t(map_zeros(MAX_THREADS * STACK_SLOT));
    stacks_bytes = MAX_THREADS * STACK_SLOT;
    madvise((void*)stacks_begin, stacks_bytes, MADV_NOHUGEPAGE);
  }
  for (unsigned thread = 0; thread < threads; ++thread) {
    if (!lanes[thread]) lanes[thread] = create_lane(thread);
    Lane& lane = *lanes[thread];
    lane.thread = thread;
    lane.lane = thread % settings.wave_size;
    lane.index = thread_index(thread);
    lane.frame = lane.frames;
    lane.frames[0] = {};
    void** top = (void**)&lane;
    *--top = nullptr;  // where a call would have left its return address
    *--top = (void*)lane_main;
    lane.stack_pointer = top - SAVED_REGISTERS;
  }
}

void run_lanes(Lane** wave, Mask group) {
  turn_wave = wave;
  turn_waiting = group;
  hand_over(&scheduler_stack_pointer);
}

void stop_lane(Stop why, uintptr_t pc) {
  Lane& lane = *current;
  if (has_rewrites) settle_rewrites();
  lane.stop = why;
  lane.pc = pc;
  stop_keys[lane.thread] = extend_path(lane.frame->path, pc);
  hand_over(&lane.stack_pointer);
}

}  // namespace gpulab

// -fsanitize-coverage=trace-pc calls this in every basic block. Unoptimised code lies in source order,
// so an address that does not grow means that a loop goes round.
extern "C" void __sanitizer_cov_trace_pc() {
  using namespace gpulab;
  if (!in_kernel()) return;
  Frame& frame = *current->frame;
  uintptr_t from = frame.last_pc;
  frame.last_pc = CALLER;
  if (CALLER <= from) stop_lane(Stop::Loop, from + 1);
}

extern "C" void __tsan_func_entry(void* call_site) {
  using namespace gpulab;
  if (!in_kernel()) return;
  Frame* caller = current->frame;
  if (caller == current->frames + Lane::MAX_DEPTH - 1) too_deep();
  caller->last_pc = uintptr_t(call_site);
  current->frame = caller + 1;
  caller[1] = {uintptr_t(call_site), 0, extend_path(caller->path, uintptr_t(call_site))};
}

extern "C" void __tsan_func_exit() {
  if (gpulab::in_kernel()) --gpulab::current->frame;
}
