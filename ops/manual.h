/* The tables of docs/operators.md. */
#ifndef OPS_MANUAL_H
#define OPS_MANUAL_H

/* In Markdown. The caller frees it. */
char *operator_manual(void);

#endif
