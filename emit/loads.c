/* Prints the load of a vector, by the quickest way that the spacing of its lanes allows. */
#include "emit/expression.h"

const char *load_offset(Printer *printer, const Expr *load)
{
    Text *text = printer->text;
    const char *offset = c_dim(text, load->access->offset);
    if (load->arg_count == 0)
        return offset;
    return piece(text, "%s + %s * (%s)", offset, scalar_text(printer, load->args[0]),
                 c_dim(text, load->index));
}

const char *first_loaded(Printer *printer, const Expr *load)
{
    return piece(printer->text, "%s + (%s)", buffer_name(printer, load->access->buffer),
                 load_offset(printer, load));
}

bool spacing(const Printer *printer, const Access *access, Dim *stride)
{
    Om2Type type = access->buffer->type;
    return vector_type(type) &&
           lane_stride(access->offset, printer->along, printer->machine->lanes, stride) &&
           (type == OM2_F32 || dim_is(*stride, 1));
}

/* Whether the lanes are a few bytes apart, as one channel of a picture's pixels are. */
static bool has_interleaved_bytes(const Printer *printer, const Access *access)
{
    Dim stride;
    return access->buffer->type == OM2_U8 &&
           lane_stride(access->offset, printer->along, printer->machine->lanes, &stride) &&
           dim_is_static(stride) && dim_value(stride) >= 2 && dim_value(stride) <= 4;
}

static int repeats_of(const Printer *printer, const Expr *load)
{
    return lane_repeats(load, printer->along, printer->machine->lanes);
}

bool can_load_vector(const Printer *printer, const Expr *load)
{
    Dim stride;
    if (load->access->line)
        return spacing(printer, load->access, &stride);
    return (spacing(printer, load->access, &stride) ||
            has_interleaved_bytes(printer, load->access) || repeats_of(printer, load)) &&
           (load->arg_count == 0 || !varies(printer, load->args[0]));
}

const char *vector_load(Printer *printer, const Expr *load)
{
    Text *text = printer->text;
    Dim stride = dim_of(0);
    spacing(printer, load->access, &stride);
    const char *first = first_loaded(printer, load);
    if (!dim_is(load->access->lookahead, 0))
        text_line(text, "fetch_into_l1(%s, %s);", first, c_dim(text, load->access->lookahead));
    if (load->access->line) {
        Dim step = dim_of(0);
        dim_stride(load->access->line->index, printer->along, &step);
        return piece(text, "vf32_load_padded(%s, %s, count, lanes_within(%s, %s, %s), %s)", first,
                     c_dim(text, stride), c_dim(text, load->access->line->index), c_dim(text, step),
                     c_dim(text, load->access->line->size), c_literal(text, load->literal));
    }
    int repeats = repeats_of(printer, load);
    if (repeats)
        access_repeats(load->access, printer->along, printer->machine->lanes, &stride);
    if (load->type == OM2_U8 && !dim_is(stride, 1))
        return piece(text, "vu8_load_strided(%s, %s, %d, count)", first, c_dim(text, stride),
                     MAX(repeats, 1));
    if (repeats)
        return piece(text,
                     "(%s)vf32_repeat((vf32)v%s_load(%s, (index_min(count, LANES) + %d) / %d), %d)",
                     vector_type(load->type), om2_type_name(load->type), first, repeats - 1,
                     repeats, repeats);
    return dim_is(stride, 1) ? piece(text, "v%s_load(%s, count)", om2_type_name(load->type), first)
                             : piece(text, "v%s_load_strided(%s, %s, count)",
                                     om2_type_name(load->type), first, c_dim(text, stride));
}

const char *widened_halves(Printer *printer, const Expr *halves)
{
    return halves->kind == EXPR_LOAD && can_load_vector(printer, halves) &&
                   !repeats_of(printer, halves)
               ? piece(printer->text, "vf32_load_f16(%s, count)", first_loaded(printer, halves))
               : piece(printer->text, "vf32_from_vf16(%s)", vector_text(printer, halves));
}

/* Whether it is short enough to repeat for each lane. */
static bool is_simple_gather(const Printer *printer, const Expr *expr)
{
    if (expr->kind != EXPR_LOAD || expr->type == OM2_BOOL || expr->arg_count == 0)
        return false;
    const Expr *entry = expr->args[0];
    if (entry->kind == EXPR_CALL && entry->function == FN_WRAP_INDEX)
        entry = entry->args[0];
    if (entry->kind == EXPR_CALL && entry->function == FN_ADD && !varies(printer, entry->args[1]))
        entry = entry->args[0];
    return entry->kind == EXPR_LOAD;
}

/* Inserting each lane is quicker than storing them all and loading the vector. */
static const char *vector_gather(Printer *printer, const Expr *load)
{
    Text *text = printer->text;
    const char *name = new_temporary(printer), *variable = c_dim(text, printer->along);
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    hoist(printer, load, seen);
    text_line(text, "%s %s = { 0 };", vector_type(load->type), name);
    Scope scope = enter_scope(printer);
    text_open(text, "UNROLL for (int64_t lane = 0, base = %s; lane < LANES; lane++)", variable);
    text_line(text, "if (lane >= count) break;");
    text_line(text, "const int64_t %s = base + lane;", variable);
    printer->in_lane = true;
    text_line(text, "%s[lane] = %s;", name, scalar_text(printer, load));
    printer->in_lane = false;
    leave_scope(printer, scope);
    return bind_name(printer, load, true, name);
}

/* Picks the lanes from two vectors of the source if they all lie there, and otherwise gathers. */
static const char *vector_lookup(Printer *printer, const Expr *load)
{
    Text *text = printer->text;
    const Access *table = load->args[0]->access;
    const char *name = new_temporary(printer), *type = vector_type(load->type);
    const char *loader = piece(text, "(vf32)v%s_load", om2_type_name(load->type));
    text_line(text, "%s %s;", type, name);
    Scope scope = enter_scope(printer);
    text_line(text, "const Nearby %s_near = find_nearby(%s, count);", name,
              address(printer, table->buffer, table->offset));
    text_open(text, "if (%s_near.span > 0)", name);
    text_line(text, "const Nearby near = %s_near;", name);
    text_line(text, "const %s *from = %s + near.first;", c_type(load->type),
              address(printer, load->access->buffer, load->access->offset));
    text_line(
        text,
        "const vf32 more = near.span > LANES ? %s(from + LANES, near.span - LANES) : (vf32){ 0 };",
        loader);
    text_line(text, "%s = (%s)vf32_pick(%s(from, near.span), more, near.places);", name, type,
              loader);
    text_close(text);
    text_open(text, "else");
    const char *gathered = vector_gather(printer, load);
    text_line(text, "%s = %s;", name, gathered);
    leave_scope(printer, scope);
    return bind_name(printer, load, true, name);
}

const char *gathered_vector(Printer *printer, const Expr *expr)
{
    if (machine_has_shuffles(printer->machine) && is_table_lookup(expr, printer->along))
        return vector_lookup(printer, expr);
    return is_simple_gather(printer, expr) ? vector_gather(printer, expr) : NULL;
}
