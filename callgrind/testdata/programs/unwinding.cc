// Templates, and every way to leave a function other than by returning.
#include <algorithm>
#include <csetjmp>
#include <csignal>
#include <map>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

volatile long sink;
std::jmp_buf landing;

extern "C" __attribute__((noinline)) void work(int n) {
  for (int i = 0; i < n; i++) sink = sink + i;
}

template <class Leave>
__attribute__((noinline)) void descend(int depth, Leave leave) {
  work(100);
  if (depth == 0) leave();
  if (depth > 0) descend(depth - 1, leave);
  sink = depth;
}

int main() {
  std::map<std::string, std::vector<int>> groups;
  for (int i = 0; i < 500; i++) groups[std::to_string(i % 37)].push_back(-i);
  for (auto& [name, group] : groups) std::sort(group.begin(), group.end());

  std::signal(SIGUSR1, [](int) { work(1000); });
  for (volatile int i = 0; i < 50; i = i + 1) {
    try {
      descend(5, [] { throw std::runtime_error("up"); });
    } catch (const std::exception&) {
      std::raise(SIGUSR1);
    }
    if (!setjmp(landing)) descend(5, [] { std::longjmp(landing, 1); });
  }
  std::thread first(work, 100000), second(work, 100000);
  first.join();
  second.join();
}
