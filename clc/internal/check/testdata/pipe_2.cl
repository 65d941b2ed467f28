// Pipes.
typedef struct { int a; } packet;

pipe int /* error: can only be that of a parameter */variable;
struct holder { pipe int /* error: a member cannot */p; };
pipe int gives/* error: cannot return */(void);
void declares(pipe int /* error: a pointer to type */*a, pipe int b/* error: an array of type */[2], /* error: must be a scalar */pipe void c,
	/* error: either read_only or write_only */read_write pipe int d);

void reads(pipe packet p);
kernel void uses(pipe packet in, const write_only pipe packet out, global packet *x, reserve_id_t /* error: cannot be the type */id) {
	int pipe = read_pipe(in, x) + write_pipe(out, id, 0, x);
	reads(/* error: passing '__write_only pipe packet' */out);
	in /* error: not assignable */= in;
	read_pipe(/* error: needs a '__read_only pipe packet' */out, x);
	write_pipe(out, /* error: a pointer to the pipe's packet */&pipe);
	read_pipe(in, /* error: to a parameter of type 'reserve_id_t' */1, 0, x);
	/* error: takes 2 arguments, or 4 */read_pipe(in, id, x);
	get_pipe_num_packets(/* error: needs a pipe */x);
	/* error: takes 2 arguments */sub_group_commit_read_pipe(in);
}
