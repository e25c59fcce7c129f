// Templates, overloads, operators, inlined code and recursion.
#include <algorithm>
#include <iostream>
#include <map>
#include <sstream>
#include <vector>

int main() {
  std::map<std::string, int> seen;
  std::vector<int> values;
  for (int i = 0; i < 2000; i++) {
    std::ostringstream text;
    text << i * 7919 % 500 << ' ' << i % 4 * 0.5;
    values.push_back(++seen[text.str()] * (i % 97));
  }
  std::sort(values.begin(), values.end());
  std::cout << seen.size() << ' ' << values.back() << '\n';
}
