// Route computation for a mesh of up to 16 x 16 routers: west first, and then by either way that leads closer.
// Each bit of `ports` asks for one output. The router takes any of them that is free.
module route (
    input  [3:0] x, y,          // this router
    input  [3:0] dst_x, dst_y,  // from the head flit
    output [4:0] ports          // from bit 0: east, west, north, south, local
);
  wire east  = dst_x > x;
  wire west  = dst_x < x;
`ifdef FAULT
  wire north = dst_y > y;  // The planted fault: a packet may go north while it still has to go west.
`else
  wire north = dst_y > y && !west;
`endif
  wire south = dst_y < y && !west;
  wire here  = dst_x == x && dst_y == y;

  assign ports = {here, south, north, west, east};
endmodule
