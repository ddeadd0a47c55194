// Loaded by NVIDIA's driver through CUDA_INJECTION64_PATH. It logs kernels, copies and calls as events.py reads them.
#include <cupti.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <mutex>
#include <string>

namespace {

constexpr size_t BUFFER_BYTES = 8 << 20;
FILE* events;
pid_t owner;
std::mutex writing;
using Number = unsigned long long;

// Later versions of each record only add fields at its end.
void log_kernel(const CUpti_ActivityKernel9& k) {
  if (!k.start || k.end < k.start) return;  // it was still running when the program ended
  fprintf(events, "dispatches\t%s\t%llu\t%llu\t%llu\t%llu\t%llu\t%d\t%d\t%d\t%d\t%u\t%u\t%u\t%u\t%u\n", k.name,
          Number(k.start), Number(k.end), Number(k.gridX) * k.blockX, Number(k.gridY) * k.blockY,
          Number(k.gridZ) * k.blockZ, k.blockX, k.blockY, k.blockZ, k.staticSharedMemory + k.dynamicSharedMemory,
          k.deviceId, k.streamId, k.correlationId, k.localMemoryPerThread, unsigned(k.registersPerThread));
}

template <class Record>
void log_copy(const Record& r, const char* direction, const char* host_memory) {
  if (!r.start || r.end < r.start) return;
  fprintf(events, "copies\t%s\t%llu\t%llu\t%llu\t%s\t%u\t%u\t%u\n", direction, Number(r.start), Number(r.end),
          Number(r.bytes), host_memory, r.deviceId, r.streamId, r.correlationId);
}

void log_memcpy(const CUpti_ActivityMemcpy5& r) {
  auto memory = [](int kind) { return kind == CUPTI_ACTIVITY_MEMORY_KIND_PAGEABLE ? "pageable" : "pinned"; };
  if (r.copyKind == CUPTI_ACTIVITY_MEMCPY_KIND_HTOD) log_copy(r, "HtoD", memory(r.srcKind));
  else if (r.copyKind == CUPTI_ACTIVITY_MEMCPY_KIND_DTOH) log_copy(r, "DtoH", memory(r.dstKind));
  else log_copy(r, r.copyKind == CUPTI_ACTIVITY_MEMCPY_KIND_HTOH ? "HtoH" : "DtoD", "");
}

void log_call(const CUpti_ActivityAPI& r, CUpti_CallbackDomain domain) {
  const char* name = nullptr;
  if (cuptiGetCallbackName(domain, r.cbid, &name) != CUPTI_SUCCESS || !name || !r.start || r.end < r.start) return;
  // Of the driver's calls only launches matter: Triton makes them itself.
  if (domain == CUPTI_CB_DOMAIN_DRIVER_API && strncmp(name, "cuLaunch", 8)) return;
  if (!strncmp(name, "cudaGet", 7) || !strncmp(name, "cudaPeek", 8)) return;
  fprintf(events, "calls\t%.*s\t%llu\t%llu\t%u\t%u\n", int(strcspn(name, "_")), name, Number(r.start), Number(r.end),
          r.threadId, r.correlationId);
}

void CUPTIAPI give_buffer(uint8_t** buffer, size_t* bytes, size_t* most_records) {
  *buffer = static_cast<uint8_t*>(malloc(BUFFER_BYTES));
  *bytes = BUFFER_BYTES;
  *most_records = 0;
}

void CUPTIAPI take_buffer(CUcontext, uint32_t, uint8_t* buffer, size_t, size_t filled) {
  std::lock_guard<std::mutex> lock(writing);
  CUpti_Activity* record = nullptr;
  while (cuptiActivityGetNextRecord(buffer, filled, &record) == CUPTI_SUCCESS) {
    switch (record->kind) {
      case CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL: log_kernel(*(CUpti_ActivityKernel9*)record); break;
      case CUPTI_ACTIVITY_KIND_MEMCPY: log_memcpy(*(CUpti_ActivityMemcpy5*)record); break;
      case CUPTI_ACTIVITY_KIND_MEMSET: log_copy(*(CUpti_ActivityMemset4*)record, "fill", ""); break;
      case CUPTI_ACTIVITY_KIND_RUNTIME: log_call(*(CUpti_ActivityAPI*)record, CUPTI_CB_DOMAIN_RUNTIME_API); break;
      case CUPTI_ACTIVITY_KIND_DRIVER: log_call(*(CUpti_ActivityAPI*)record, CUPTI_CB_DOMAIN_DRIVER_API); break;
      default: break;
    }
  }
  fflush(events);
  free(buffer);
}

void flush() {
  if (getpid() == owner) cuptiActivityFlushAll(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
}

bool succeeds(CUptiResult result) {
  const char* text = "unknown error";
  if (result == CUPTI_SUCCESS) return true;
  cuptiGetResultString(result, &text);
  fprintf(stderr, "gpulab profile: CUPTI refuses to record: %s\n", text);
  return false;
}

}  // namespace

extern "C" int InitializeInjection() {
  const char* folder = getenv("GPULAB_EVENTS");
  if (!folder || events) return 1;
  owner = getpid();
  events = fopen((std::string(folder) + "/" + std::to_string(owner) + ".events").c_str(), "w");
  if (!events || !succeeds(cuptiActivityRegisterCallbacks(give_buffer, take_buffer))) return 1;
  for (CUpti_ActivityKind kind : {CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL, CUPTI_ACTIVITY_KIND_MEMCPY,
                                  CUPTI_ACTIVITY_KIND_MEMSET, CUPTI_ACTIVITY_KIND_RUNTIME, CUPTI_ACTIVITY_KIND_DRIVER})
    if (!succeeds(cuptiActivityEnable(kind))) break;
  atexit(flush);
  return 1;
}
