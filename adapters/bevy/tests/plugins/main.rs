mod capturing;
mod linked;
mod worker;
mod yard;
