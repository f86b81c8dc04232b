// power-cut MONITOR: resets the machine as its power switch would. What its page cache held is lost.
import { connect } from 'node:net';
import process from 'node:process';

connect(process.argv[2]).end('system_reset\n').resume();
