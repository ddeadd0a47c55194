// A launch: its staged kernel, the limits that hardware puts on it, and device assertions.
#include <memory>
#include <utility>

#include "runtime.h"

namespace gpulab {

const Kernel* running;

namespace {

constexpr int64_t MOST_EMULATED_THREADS = 1 << 28;  // minutes of work

// A pointer, so that it outlives its thread's destructors: the last report looks at it.
thread_local Kernel* staged;

// The limit that the launch breaks, if any.
const char* refusal(const Kernel& kernel, dim3 grid, dim3 block, size_t lds_bytes) {
  if (!grid.x || !grid.y || !grid.z || !block.x || !block.y || !block.z) return "empty-launch";
  double threads = double(block.x) * block.y * block.z;
  if (threads > MAX_THREADS) return "block-too-large";
  if (threads > kernel.max_threads) return "over-launch-bounds";
  if (uint64_t(grid.x) * block.x >> 32 || uint64_t(grid.y) * block.y >> 32 || uint64_t(grid.z) * block.z >> 32)
    return "grid-too-large";
  return lds_bytes > settings.lds_bytes ? "too-much-lds" : nullptr;
}

}  // namespace

void check_for_unlaunched_kernel() {
  std::unique_ptr<Kernel> kernel(std::exchange(staged, nullptr));
  if (!kernel) return;
  if (Record* record = finding("called-not-launched", {kernel->pc}, nullptr)) record->add("kernel", kernel->name);
}

void stage(const char* name, long max_threads, std::initializer_list<Parameter> pointers, void (*enter)(void*),
           const void* arguments, size_t bytes, void* call_site) {
  if (in_kernel()) {
    finding_here("launch-from-kernel", CALLER);
    abandon_launch(hipErrorNotSupported, true);
  }
  LOCK_API;
  check_for_unlaunched_kernel();
  const char* first = static_cast<const char*>(arguments);
  staged = new Kernel{name, max_threads, enter, {first, first + bytes}, pointers, uintptr_t(call_site)};
}

void launch(dim3 grid, dim3 block, size_t lds_bytes, hipStream_t) {
  LOCK_API;
  std::unique_ptr<Kernel> owner(std::exchange(staged, nullptr));
  if (!owner) {
    finding("not-a-kernel", {CALLER}, nullptr);
    fail(hipErrorInvalidDeviceFunction);
    return;
  }
  if (faulted) return;

  Kernel& kernel = *owner;
  kernel.pc = CALLER;
  gpulab_grid_dim = {grid.x, grid.y, grid.z};
  gpulab_block_dim = {block.x, block.y, block.z};
  running = &kernel;
  if (const char* problem = refusal(kernel, grid, block, lds_bytes)) {
    if (Record* record = finding(problem, {CALLER}, nullptr))
      record->add("max_threads", kernel.max_threads).add("lds_bytes", lds_bytes).add("limit", settings.lds_bytes);
    fail(lds_bytes > settings.lds_bytes ? hipErrorInvalidValue : hipErrorInvalidConfiguration);
  } else if (double(grid.x) * grid.y * grid.z * block.x * block.y * block.z > MOST_EMULATED_THREADS) {
    if (Record* record = finding("too-many-threads", {CALLER}, nullptr)) record->add("limit", MOST_EMULATED_THREADS);
    faulted = true;
    fail(hipErrorLaunchFailure);
  } else {
    order_launch();
    begin_lds(lds_bytes);
    int64_t start = event_clock();
    fail(run_grid());
    log_event("dispatches", kernel.name, start,
              {grid.x * block.x, grid.y * block.y, grid.z * block.z, block.x, block.y, block.z, lds_in_use});
    report_launch();
  }
  running = nullptr;
  if (faulted) end_process_if_ours();
}

}  // namespace gpulab

void gpulab_assert_fail(const char* condition, const char*, unsigned, const char*) noexcept {
  using namespace gpulab;
  if (Record* record = finding_here("assertion", CALLER)) record->add("condition", condition);
  if (in_kernel()) abandon_launch(hipErrorAssert, true);
  end_process_if_ours();
  abort();
}
