// What the parts of the emulator's runtime share. They are compiled as one unit, so that the hooks inline.
//
// Each GPU thread is a fiber, here called a lane. Blocks run one after another; the waves of a block take
// turns; the lanes of a wave run one at a time, each up to its next stop: a backward jump, a wave operation
// or a barrier. The lanes that are earliest in the program go next, which is how they reconverge.
#pragma once
#define GPULAB_RUNTIME
#include <gpulab/atomics.h>
#include <gpulab/kernel.h>
#include <gpulab/matrix.h>
#include <gpulab/wave.h>

#include <mutex>
#include <string>
#include <vector>

#define CALLER uintptr_t(__builtin_return_address(0))
#define CALLERS_STACK uintptr_t(__builtin_dwarf_cfa())
#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define COLD __attribute__((cold, noinline))
#define EXPORT extern "C" __attribute__((visibility("default")))

extern "C" {
extern gpulab::Index gpulab_thread_idx, gpulab_block_idx, gpulab_block_dim, gpulab_grid_dim;
extern int gpulab_warp_size;
}

namespace gpulab {

constexpr unsigned MAX_THREADS = 1024;
// Not a number as a half, bfloat16, float or double, and conspicuous as an integer.
constexpr uint64_t POISON = 0x7fff7fff7fff7fff;

template <class F>
inline void for_each_lane(Mask lanes, F f) {
  for (; lanes; lanes &= lanes - 1) f(unsigned(__builtin_ctzll(lanes)));
}

// ---- settings.cpp

struct Settings {
  std::string arch;
  unsigned wave_size, compute_units, lds_bytes, cache_line, banks, l2_bytes;
  std::vector<Mask> bank_groups[3];  // the lanes that LDS serves together, at 4, 8 and 16 bytes a lane
  uint64_t max_steps, memory_bytes, traced_blocks;
  std::string report_path;  // set when the emulator has the process to itself
};
extern Settings settings;
extern std::recursive_mutex api_mutex;
#define LOCK_API std::lock_guard<std::recursive_mutex> lock(gpulab::api_mutex)

// ---- fibers.cpp and scheduler.cpp

struct Frame {
  uintptr_t call_site;  // in the caller
  uintptr_t last_pc;    // the furthest point seen in this function since its last backward jump
  uint64_t path;        // a hash of the call sites that lead here
  uintptr_t stack;      // its stack pointer between statements
};

enum class Stop : uint8_t { Start, Loop, WaveOp, Barrier, Done };

// Laid out so that a switch and a wave operation touch few cache lines.
struct alignas(128) Lane {
  void* stack_pointer;
  Frame* frame;
  uint64_t key;  // equal for lanes that stopped at the same place through the same calls
  uintptr_t pc;  // where it stopped
  // A lane puts off its stop at a backward jump while it only computes. If a wave operation comes next,
  // one switch then serves for both.
  uintptr_t owed_stop, next_pc;
  Index index;
  uint16_t thread;  // within the block
  uint8_t lane;     // within the wave
  Stop stop;
  // The wave operation or barrier that it waits at.
  uint64_t next_key, value, result;
  const Mask* mask;
  Op op;
  int lane_argument, width;
  Frame* frames;
};

struct Kernel {
  const char* name;
  long max_threads;
  void (*enter)(void*);
  std::vector<char> arguments;
  std::vector<Parameter> pointers;
  uintptr_t pc;  // of its launch
};

extern Lane* current;
extern Lane lanes[MAX_THREADS];
extern const Kernel* running;
extern uintptr_t stacks_begin, stacks_bytes;

inline bool on_lane_stack(uintptr_t address) { return address - stacks_begin < stacks_bytes; }
// Other host threads may run instrumented code while a kernel runs, so `current` alone cannot tell.
inline bool in_kernel() {
  uintptr_t stack_pointer;
  asm("mov %%rsp, %0" : "=r"(stack_pointer));
  return on_lane_stack(stack_pointer);
}
inline uint64_t extend_path(uint64_t path, uintptr_t pc) { return (path ^ path >> 29) * 0x9e3779b97f4a7c15 + pc; }

void prepare_lanes(unsigned threads);
void run_lanes(Lane* wave, Mask group);
GPULAB_INLINE void stop_lane(Stop why, uintptr_t pc);
void stop_for_loop(uintptr_t next_owed = 0);
// Before a lane does anything that others could see, it makes the stop that it owes.
inline void catch_up() {
  if (current->owed_stop) stop_for_loop();
}
// Ends the launch from a lane or from the scheduler. After a fault, no further kernel runs.
[[noreturn]] void abandon_launch(hipError_t error, bool fault);
void resolve_wave_op(Lane* wave, Mask group);
hipError_t run_grid();
extern bool faulted;

// ---- memory.cpp

enum class Space : uint8_t { Global, Lds, Pinned };
enum class Writer : uint8_t { Nobody, Host, Kernel };
enum class Access : uint8_t { Read, Write, AtomicRead, AtomicStore, AtomicUpdate, CompareAndSwap };

struct Stamp {
  uint32_t clock;  // 0: no access yet
  uint32_t thread : 10, access : 3, site : 19;
};
struct Cell {
  Stamp write, others[2];
};

struct Allocation {
  uintptr_t begin;
  size_t bytes, capacity;  // they differ for dynamic LDS, whose size each launch sets
  Space space;
  bool freed = false;
  bool is_variable = false;  // declared __shared__, __device__ or __constant__
  bool kernel_read = false, host_read = false;
  uint8_t cell_shift = 2;    // a cell covers 4 bytes, until the first narrower access makes it 1
  Writer* writers;           // one a byte
  Cell* cells;
  uint32_t lds_block = 0, lds_launch = 0;  // the clocks of the block and the launch that last used it
  std::string name;
  size_t element_bytes = 0;  // 0 if unknown
  size_t row_elements = 0;   // of a 2-D array
  uintptr_t pc = 0;          // of the call that allocated it
};

constexpr unsigned CHUNK_SHIFT = 18;
extern uintptr_t arena_begin, arena_bytes;
extern Allocation** chunk_owners;
extern size_t bytes_allocated;
extern bool binding_variable;  // the kernel's next store binds the reference to a variable

inline bool in_arena(uintptr_t address) { return address - arena_begin < arena_bytes; }
Allocation* find_allocation(uintptr_t address);  // the one whose bytes or margins hold the address
Allocation* allocate(size_t bytes, Space space, uintptr_t pc, bool is_variable = false);
Allocation* adopt(uintptr_t address, size_t bytes, Space space);
void release(Allocation* allocation);
void split_cells(Allocation& allocation);
void fill_with_poison(Allocation& allocation);
void* map_zeros(size_t bytes);

// ---- lds.cpp

extern size_t lds_in_use;  // by each block of this launch
void begin_lds(size_t dynamic_bytes);
void claim_lds(Allocation& allocation);

// ---- counts.cpp

struct Counts {
  uint64_t instructions, active_lanes, global_transactions, global_bytes_used, lds_bank_conflicts, atomics, barriers,
      shuffles;
};

// One instruction of the program, reached through one chain of calls.
struct Site {
  uint64_t key;
  uint32_t id;
  std::vector<uintptr_t> stack;  // innermost first
  Counts counts;
  // The access that the wave is making here, gathered lane by lane.
  Mask gathered;
  unsigned bytes;
  bool lds;
  uintptr_t addresses[64];
  // What a trace needs to know about that access.
  Access access;
  const Allocation* allocation;
  uint64_t order;
};

extern std::vector<Site*> sites;
Site& site_at(const Lane& lane, uintptr_t pc, unsigned variant = 0);
Counts& count_instruction(Site& site, Mask active);
void gather_access(Site& site, const Allocation& allocation, uintptr_t address, unsigned bytes, Access access);
void count_accesses(Mask lanes);  // those that any of these lanes took part in
void report_launch();

// ---- matrix.cpp and half.cpp

void multiply_fragments(const Lane* wave, Mask group, const Site& site);
float half_value(uint16_t bits) noexcept;

// ---- ordering.cpp

struct Clocks {
  uint32_t now = 1, launch, block, barrier;
};
extern Clocks clocks;

void order_launch();
void order_block();
void order_barrier();
void order_lanes(unsigned first_thread, Mask group);
bool has_fenced();
void synchronize_through(uintptr_t address, Access access);  // what an atomic access releases and acquires
bool happened_before(Stamp earlier, bool lds);               // the current lane's next access
uint64_t block_at(uint32_t clock);

// ---- races.cpp

extern bool has_rewrites;
void check_races(Allocation& allocation, size_t offset, unsigned bytes, Access access, const Site& site);
void settle_rewrites();

// ---- report.cpp

// A JSON object under construction.
class Record {
 public:
  Record& add(const char* key, const std::string& text);
  Record& add(const char* key, int64_t number);
  Record& add(const char* key, Index index);
  Record& add(const char* key, const Allocation& allocation);
  Record& add_numbers(const char* key, const std::vector<int64_t>& numbers);
  Record& add_stack(const char* key, const std::vector<uintptr_t>& stack);
  Record& add_records(const char* key, const std::vector<Record>& records);
  std::string json() const { return "{" + fields + "}"; }

 private:
  Record& add_json(const char* key, const std::string& json);
  std::string fields;
};

// Starts a finding, to which the caller adds details; null if it repeats one. findings.py words it.
Record* finding(const char* problem, const std::vector<uintptr_t>& stack, const Lane* lane, uint64_t variant = 0);
Record* finding_here(const char* problem, uintptr_t pc);
void add_launch(Record launch);
int64_t event_clock();
void log_event(const char* table, const std::string& name, int64_t start, std::initializer_list<uint64_t> numbers);
const char* describe(Access access);
Index thread_index(unsigned thread);
Index block_index(uint64_t block);

// ---- trace.cpp

extern bool tracing;  // this block
extern uint64_t next_order, latest_order[MAX_THREADS];
void trace_block(uint64_t block);
// Null when the trace is full. `order` places the step among the others.
Record* trace_step(const char* op, const Site& site, unsigned first_thread, Mask active, uint64_t order);
void add_trace(Record& launch);

// ---- process.cpp

enum class Segment { None, ReadOnly, Writable };
Segment segment_of(uintptr_t address);  // of the program or library that this runtime is linked into
uintptr_t image_base();
void end_process_if_ours();

// ---- api_device.cpp and launch.cpp

hipError_t fail(hipError_t error);  // remembers it for hipGetLastError
void check_for_unlaunched_kernel();

}  // namespace gpulab
