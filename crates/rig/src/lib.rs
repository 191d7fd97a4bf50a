//! The mount keeper, the rig's checks, operations and receipts.
