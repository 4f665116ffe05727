// Takes 12 MiB of HBW from deep inside the standard library.
#include <hbw_allocator.h>
#include <vector>

int main()
{
    std::vector<char, hbw::allocator<char>> cells(12 << 20, 1); // the request
    return cells.back() - 1;
}
