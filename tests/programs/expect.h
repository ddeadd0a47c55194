// These programs check themselves, and must print only "ok" on every target.
#pragma once
#include "../kernel-cases/case.h"

#define EXPECT(condition) ((condition) ? 0 : printf("line %d: %s\n", __LINE__, #condition))
#define OK(call) EXPECT((call) == hipSuccess)

template <class T>
std::vector<T> to_host(const T* device, size_t count) {
  std::vector<T> host(count);
  OK(hipMemcpy(host.data(), device, count * sizeof(T), hipMemcpyDeviceToHost));
  return host;
}

inline int done() {
  OK(hipGetLastError());
  OK(hipDeviceSynchronize());
  printf("ok\n");
  return 0;
}
